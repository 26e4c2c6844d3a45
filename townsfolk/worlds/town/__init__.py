"""The town: residents who plan their days, walk a tile map, notice each other and talk."""
