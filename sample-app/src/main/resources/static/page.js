// Values from the store only ever go into textContent or an input's value.
const find = (selector, within = document) => within.querySelector(selector);
let shown;

async function call(method, path, body) {
  const response = await fetch(path, {method, body});
  if (!response.ok) {
    throw new Error((await response.json()).detail ?? `The app answered ${response.status}`);
  }
  return response.status === 204 ? undefined : response.json();
}

async function act(method, path, body) {
  find('#error').textContent = await call(method, path, body).then(() => '', error => error.message);
}

function card({uri, state}) {
  const article = find('#instance').content.firstElementChild.cloneNode(true);
  const fill = (name, text) => find(name, article).textContent = text;
  fill('.address', new URL(uri).host);
  fill('.role', !state ? 'no answer' : state.leader ? 'leader' : 'follower');
  if (state) {
    article.classList.toggle('leads', state.leader);
    fill('.greeting', state.greeting);
    fill('.discount', `${state.discount}%`);
    fill('.version', state.version);
    for (const {key, reason} of state.heldBack) {
      find('.held', article).appendChild(document.createElement('li')).textContent = `Held back ${key}: ${reason}`;
    }
    find('.resign', article).hidden = !state.leader;
    find('.resign', article).onclick = () => act('DELETE', 'leader');
  }
  return article;
}

async function showInstances() {
  const instances = await call('GET', 'instances');
  if (JSON.stringify(instances) !== shown) {
    shown = JSON.stringify(instances);
    find('#instances').replaceChildren(...instances.map(card));
    find('#hint').hidden = instances.length > 1;
  }
}

async function showStore() {
  const {store, url, connected} = (await call('GET', 'actuator/offkv')).connection;
  find('#store').textContent = `${store} at ${url}${connected ? '' : ' is unreachable'}`;
  find('#store').className = connected ? 'up' : 'down';
}

async function keep(show, millis) {
  await show().catch(() => {
    find('#store').textContent = 'This copy has stopped. Open the page of another.';
    find('#store').className = 'down';
  });
  setTimeout(() => keep(show, millis), millis);
}

const state = await call('GET', 'state');
for (const form of document.forms) {
  const input = find('input', form);
  input.value = state[form.dataset.name];
  form.onsubmit = event => {
    event.preventDefault();
    act('PUT', form.dataset.name, input.value);
  };
}
keep(showInstances, 250);
keep(showStore, 2000);
