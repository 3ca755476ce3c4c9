spring:
  application:
    name: sample
  main:
    banner-mode: off
  mvc:
    # So that "curl -X PUT -d text" arrives as typed.
    formcontent.filter.enabled: false
    problemdetails.enabled: true
server:
  # The demo lets any caller change its configuration.
  address: 127.0.0.1
management:
  endpoints.web.exposure.include: health, offkv, metrics, serviceregistry
  endpoint.health.show-details: always
logging.level:
  org.apache.zookeeper: error
  org.apache.curator: error
# Used only when offkv.url is not given.
sample.zookeeper:
  port: 21810
  data: target/zookeeper
