"""The app: state, background jobs, figures and widgets."""
