"""Internal. One reader for each format that `import` takes."""
