"""What outlives a page: jobs, the store and start-up. Every use of Streamlit's private parts is here."""
