spring:
  datasource:
    url: jdbc:postgresql://localhost/shop
  jpa:
    open-in-view: false
management:
  endpoints.web.exposure.include: health, metrics
  endpoint.health.show-details: always
rowpost:
  migrate: true
  queues:
    mail:
      retry: {max-attempts: 5, initial-delay: 10s}
