#pragma once

// The readers behind BoxDataset::open, and what they share.

#include <map>

#include "whimbrel/data/boxes/dataset.h"

namespace whimbrel {

// The files in a folder and all below it, hidden ones left out.
class FileTree {
 public:
  explicit FileTree(const fs::path& folder);

  const fs::path& root() const { return root_; }
  const std::vector<fs::path>& images() const { return images_; }
  std::vector<fs::path> with_extension(const std::string& extension) const;

  // The split that the file's folders name, else training.
  Split split_of(const fs::path& file) const;

  // The image that a label file calls `name`: a path from there or from the root, or, since data sets get
  // moved, the end of one, with any extension. Throws InputError if two fit equally well.
  std::optional<fs::path> find_image(std::string name, const fs::path& named_in, Split split) const;

 private:
  fs::path root_;
  std::vector<fs::path> images_;
  std::vector<fs::path> others_;
  std::multimap<std::string, fs::path> images_by_stem_;
};

// The split that a name such as "valid" or "instances_train2017" stands for.
std::optional<Split> split_named(const std::string& name);

// A text file's lines, with no space at their ends. Blank ones stay, to keep the numbers.
std::vector<std::string> read_lines(const fs::path& file);

std::optional<float> parse_number(std::string_view text);

// Clips a box, in shares of the image, and adds it. One with no area is left out with a warning.
void add_object(std::vector<Detection>& objects, const Box& box, int label, const std::string& place);

// `index` is a data.yaml, a Darknet .data file or a list of images, or empty to go by the folders alone.
BoxDataset read_yolo(const FileTree& tree, const fs::path& index);

// These find nothing if no file is of their format.
std::optional<BoxDataset> read_coco(const FileTree& tree, const std::vector<fs::path>& files);
std::optional<BoxDataset> read_voc(const FileTree& tree);

}  // namespace whimbrel
