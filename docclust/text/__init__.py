"""From text to words: normalisation, language, Vietnamese segmentation and English stems."""
