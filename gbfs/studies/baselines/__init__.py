"""The methods that GBFS is compared with. Each is a generator: None while it works, then a `Choice` per k."""
