"""`me fit`: gives back files that meet the contract."""
