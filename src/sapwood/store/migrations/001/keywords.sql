CREATE VIRTUAL TABLE keywords USING fts5 (heading, text, content='', tokenize='porter unicode61');
