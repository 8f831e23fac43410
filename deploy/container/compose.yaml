# First: scripts/make-secrets deploy/container/secrets HOST
services:
  ensig:
    image: ensig
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    ports: ["7464:7464"]
    volumes:
      - state:/state
      - ./secrets:/run/secrets/ensig:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 8g
    stop_grace_period: 25s
    restart: unless-stopped

volumes:
  state:
