"""What records hold: the variables, and a site's mapping onto them."""
