"""CSV tables, as people and their spreadsheets save them."""
