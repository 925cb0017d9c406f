#include "whimbrel/world/sdf/material_script.h"

#include <gtest/gtest.h>

#include "whimbrel/core/random.h"

namespace whimbrel {
namespace {

const std::string kScript =
    "\xEF\xBB\xBFmaterial Base // texture no.png\r\n{\r\n technique\r\n {\r\n  pass\r\n  {\r\n"
    "   diffuse .5 0.25 1 1\r\n   /* texture\r\n no.png */\r\n   texture_unit { texture \"first one.png\" "
    "}\r\n"
    "   texture_unit { texture second.png }\r\n  }\r\n }\r\n technique { pass { diffuse 0 0 0 } }\r\n}\r\n"
    "vertex_program p glsl { diffuse 0 0 0 }\r\n"
    "material Child : Base { technique { pass { scene_blend alpha_blend } } }";

TEST(MaterialScript, TakesTheFirstTechniqueAndTextureAndInherits) {
  ScriptMaterials materials;
  parse_material_script(kScript, materials);
  ASSERT_EQ(materials.size(), 2);
  for (const auto& [name, material] : materials) {
    EXPECT_EQ(material.texture, "first one.png");
    EXPECT_TRUE(material.diffuse.value().isApprox(Colour(0.5F, 0.25F, 1)));
    EXPECT_EQ(material.cut_out, name == "Child");
  }
}

TEST(MaterialScript, DamagedScriptsGiveOnlyFiniteNumbers) {
  const std::vector<std::string> scraps = {
      "{", "}", "\"", "/*", "\n", " nan ", " 1e99 ", "\nscale 0 0\n", " : ", "\nabstract\n"};
  for (int trial = 0; trial < 2000; ++trial) {
    Random random(0, "script", trial);
    std::string script = kScript;
    for (int i = 0; i < 4; ++i)
      script.replace(random.integer(0, script.size()), random.integer(0, 12), random.pick(scraps));
    ScriptMaterials materials;
    parse_material_script(script, materials);
    for (const auto& [name, material] : materials) {
      EXPECT_TRUE(material.texture_scale.inverse().allFinite() &&
                  material.diffuse.value_or(Colour::Zero()).allFinite());
    }
  }
}

}  // namespace
}  // namespace whimbrel
