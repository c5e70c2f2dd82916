"""Reading and writing: pictures, camera files, video, GeoTIFF and folders of pairs."""
