"""The worker side of differential testing: listing a library's APIs, and calling them."""
