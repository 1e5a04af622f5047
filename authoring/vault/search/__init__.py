"""`me vault search`: what is alike, by words, meaning or looks, and can be used."""
