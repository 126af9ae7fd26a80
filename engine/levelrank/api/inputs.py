"""Which inputs a result follows from, and whether they have changed. Nothing is fitted here."""

from levelrank.games.formats.digests import recorded_reads as recorded_reads
from levelrank.games.formats.servers import without_password as without_password
from levelrank.games.read import source_digests as source_digests
from levelrank.games.read import source_paths as source_paths
