"""Hand geometry: mattes to rectified image patches, with the distance of each."""
