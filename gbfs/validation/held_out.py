from gbfs.studies.estimate import Estimate, HeldOut  # noqa: F401
