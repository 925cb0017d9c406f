#pragma once

// The parts that several kinds of world share.

#include "whimbrel/world/generate/site.h"

namespace whimbrel {

// Level at z = 0, out to the horizon.
Object design_plain(const Surface& surface, const std::string& name);

// Gentle hills, from 0 to `height_m`.
std::function<float(const Spot&)> design_relief(Designer& designer, float height_m);

// Flat things lie on level ground in layers, the higher hiding the lower.
void add_sheet(Mesh& mesh, const Lot& lot, int layer);
void add_paving(Site& site, const Surface& surface, const Lot& lot, int layer, const std::string& name);
void add_patches(Site& site, int count);
void add_road(Site& site, const Surface& surface, const Lot& lot, bool runway = false);

// Hills, fields, woods and buildings, all well outside the part that is flown in.
void add_hills(Site& site, const Surface& surface);
void add_far_scenery(Site& site, const std::vector<Object>& trees, int buildings);

// A few trees of these species, to be copied all over a world.
std::vector<Object> design_trees(Designer& designer, const std::vector<Species>& species, int count);

void add_traffic(Site& site, const Lot& road, int count);
void add_street_lamps(Site& site, const Lot& road, const Object& lamp_post);
void add_alley(Site& site);
void add_hall(Site& site);

// Poles, masts, signs, walls, bushes and clutter. An `amount` of 1 suits a town.
void add_odds_and_ends(Site& site, float amount);

}  // namespace whimbrel
