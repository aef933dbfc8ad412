"""The one reader of tables: CSV, JSON, JSON Lines and workbooks, as people save them.

It never picks one of two readings that both fit. It stops, and names the key that settles the matter.
"""
