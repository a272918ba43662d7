"""Names that both ends of Stardust's REST API (TIP-25) must agree on."""

CORE = "/api/core/v2"
BINARY = "application/vnd.iota.serializer-v1"
