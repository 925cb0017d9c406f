#pragma once

#include <memory>

#include "whimbrel/core/random.h"
#include "whimbrel/world/texture.h"

namespace whimbrel {

enum class Pattern {
  // These tile, and are nearly grey until tinted.
  kStone,
  kPlaster,
  kSiding,
  kConcrete,
  kCorrugated,
  kPlanks,
  kRoofTiles,
  kPaving,
  kGrass,
  kAsphalt,
  kSoil,
  kRock,
  kBark,
  kWater,
  kHedge,
  kStain,
  // Cut-outs, also grey.
  kLeaves,
  kNeedles,
  kFrond,
  kTwigs,
  kBlades,
  kRailings,
  // These have colours of their own.
  kBrick,
  kPoster,
  kGoods,
  kWindows,  // `kWindowsPerSide` squared windows of one make.
  kFacade,   // Four storeys, of glass or of wall with windows.
  kDoor,
  kClouds,
  kOvercast,
  // Indoors.
  kGrain,
  kFibre,
  kOrnament,
  kRug,
  kCupboard,
  kBooks,
};

constexpr int kWindowsPerSide = 4;

// One of the pattern's variants. Each is painted when first asked for, then shared by the whole process.
std::shared_ptr<const Texture> pick_texture(Pattern pattern, Random& random);

}  // namespace whimbrel
