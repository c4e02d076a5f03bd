name: pipe
version: 1.0.0
description: A messaging platform on standard input and output, for tests of the gateway.
