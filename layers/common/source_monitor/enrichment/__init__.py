"""What is added to items and sources after a fetch: articles, icons and copies of images."""
