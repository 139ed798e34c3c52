"""The other frameworks, each behind a socket that speaks the protocol of `/call`."""
