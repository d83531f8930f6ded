from gbfs.data.dataset import alternatives, split_dataset  # noqa: F401  # going
