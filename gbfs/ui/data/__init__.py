"""The Data page, and the advice beside a result."""
