from .single import write_page as write_page
