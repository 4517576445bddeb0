"""The names by which the hooks know what the rest of the plugin made."""

#: The attribute by which `claim_tests` marks what it returns.
REQUEST = "_proofs_check_request"
#: The property of an item that passes with something to say. A warning would fail under `-W error`.
REMARK = "proofs-check"
