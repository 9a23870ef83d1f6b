# docker compose up             the simulated cell, on port 8000
# docker compose up hardware    the real cell in ./cell.toml, on port 8001
# docker compose up replica     servers that only predict, on ports from 8010 to 8019
# Every port is published on loopback only. See docs/install.md.
name: wallgrasp

x-build: &build
  context: .
  args: [BASE_IMAGE, TORCH_INDEX_URL]

x-server: &server
  build: *build
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  sim:
    <<: *server
    restart: unless-stopped
    environment: [WALLGRASP_TOKEN, WALLGRASP_SIM__SPEED]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["sim-data:/data"]

  # It gets no WALLGRASP_TOKEN: the token that replicas share must not move an arm.
  hardware:
    <<: *server
    profiles: [hardware]
    build:
      <<: *build
      target: hardware
    environment:
      WALLGRASP_ROBOT: ur
      WALLGRASP_CONFIG: /etc/wallgrasp/cell.toml
      # The same inside and out, so that sign-in links are right.
      WALLGRASP_PORT: "8001"
    ports: ["127.0.0.1:8001:8001"]
    volumes:
      - hardware-data:/data
      - type: bind
        source: ./cell.toml
        target: /etc/wallgrasp/cell.toml
        read_only: true
        bind:
          create_host_path: false
      # A camera that is plugged in again gets new nodes, which `devices` would not follow.
      - /dev:/dev
    device_cgroup_rules:
      - c 81:* rw # Video
      - c 189:* rw # USB
    # The host's groups that own those nodes. The defaults are Debian's and Ubuntu's.
    group_add: ["${VIDEO_GID:-44}", "${PLUGDEV_GID:-46}"]

  replica:
    <<: *server
    profiles: [replicas]
    restart: unless-stopped
    # Checked here, because Compose would demand a required variable for every profile.
    entrypoint:
      - sh
      - -c
      - ': "$${WALLGRASP_TOKEN:?set it to the token that the replicas share}"; exec wallgrasp serve --robot none'
    environment: [WALLGRASP_TOKEN]
    ports: ["127.0.0.1:8010-8019:8000"]
    # In place of the anonymous volume that the image would get.
    tmpfs: ["/data:uid=10001,gid=10001,mode=0700"]
    deploy:
      replicas: 2

volumes:
  sim-data:
  hardware-data:
