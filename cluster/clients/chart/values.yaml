image: shop:1
replicas: 2
banner: true
