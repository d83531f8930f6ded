from gbfs.studies.folds import against_guessing, chance_in_folds, is_clearly_above, iter_guess  # noqa: F401
