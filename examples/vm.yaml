# A small Linux guest that counts its boots. Make its image first, on Debian:
#   examples/vm/fetch-kernel && examples/vm/build-image
environment: vm
workloads:
  guest:
    type: vm
    artifact:
      path: vm/guest.img # or the url of a cloud image
    resources: {memory: 160Mi}
    vm:
      disk: 64Mi
      userData: |
        #!/bin/sh
        echo "Hello from user data" >>/www/index.html
    ports:
      http: {target: 80}
    health:
      http: /
