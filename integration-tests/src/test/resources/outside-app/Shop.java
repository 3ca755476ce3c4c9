package shop;

import io.offkv.leader.LeaderOnly;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** An app as a user would write it. It prints what it sees, so that it needs no web server. */
@SpringBootApplication
@EnableScheduling
public class Shop {

    @Value("${greeting:none}")
    volatile String greeting;

    @Autowired
    DiscoveryClient discovery;

    public static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Scheduled(fixedDelay = 50)
    void show() {
        System.out.println("greeting " + greeting + " ports "
                + discovery.getInstances("sample").stream().map(ServiceInstance::getPort).sorted().toList());
    }

    /** Off until the store gives it a schedule. */
    @Scheduled(cron = "${reminder:-}")
    void remind() {
        System.out.println("Reminding");
    }

    @LeaderOnly
    @Scheduled(fixedDelay = 50)
    void job() {
        System.out.println("Running the job");
    }
}
