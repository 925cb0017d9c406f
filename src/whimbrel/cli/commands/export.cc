#include "whimbrel/world/sdf/export.h"

#include "whimbrel/cli/commands/view_options.h"

namespace whimbrel {
namespace {

class Export : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    view_.declare_world(arguments);
    arguments.number("--radius", radius_m_, 1, 1e6,
                     "Leave out what stands further than this from the origin, in metres");
    arguments.path("--out", out_, "The folder for world.sdf and its meshes and textures");
    arguments.overwrite(overwrite_);
    arguments.require("--out");
  }

  Result run() override {
    refuse_overwrite(out_ / "world.sdf", overwrite_);
    World world = view_.open();
    std::erase_if(world.objects, [this](const Object& object) {
      return radius_m_ && object.kind != Kind::kGround &&
             bounds_of(object).center().head<2>().norm() > *radius_m_;
    });
    const std::string file = export_sdf(world, out_).string();
    return {{{"file", file}, {"objects", world.objects.size()}}, "wrote " + file};
  }

 private:
  ViewOptions view_;
  std::optional<double> radius_m_;
  fs::path out_;
  bool overwrite_ = false;
};

const bool kRegistered = register_command<Export>("export", "Write a world as SDF, for Gazebo",
                                                  "whimbrel export --world town --seed 3 --out worlds/town");

}  // namespace
}  // namespace whimbrel
