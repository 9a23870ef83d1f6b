"""From image files to a Scene: Frame, HeightMap, target, walls and unseen space."""
