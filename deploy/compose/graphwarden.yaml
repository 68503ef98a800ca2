# yaml-language-server: $schema=../../config.schema.json
listen:
  # Inside the container. compose.yaml publishes the ports on the machine's loopback.
  host: 0.0.0.0
  advertise: localhost
  allowHosts: [graphwarden]

clusters:
  # Replace it with your own; ../graphwarden.example.yaml shows how.
  local:
    engine: builtin
    metricsPort: 7402
