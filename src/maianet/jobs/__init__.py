"""The steps put together for a folder, a video or a comparison. Nothing here prints."""
