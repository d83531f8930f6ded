"""The Tune page: one module for each study, and one for each study's charts."""
