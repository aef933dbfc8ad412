"""`arena misreport`: search a mechanism for a profitable lie."""
