"""Train, update, query and export: the only code that joins the layers below."""
