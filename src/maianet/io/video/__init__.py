"""Moving pictures: video files, folders of frames, cameras and streams."""
