-- It holds the terms that `store/terms.py` makes of each content, and no copy of the text.
CREATE VIRTUAL TABLE keywords USING fts5 (heading, text, content='', tokenize='ascii');
CREATE VIRTUAL TABLE keyword_counts USING fts5vocab (keywords, 'row');
