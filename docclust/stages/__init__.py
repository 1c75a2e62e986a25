"""The stages of `pipeline.run`, each a few passes over the blocks in a store."""
