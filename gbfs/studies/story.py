from gbfs.model.story import Admission, Impasse, Story, impasse

__all__ = ["Admission", "Impasse", "Story", "impasse"]
