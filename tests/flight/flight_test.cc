#include "flight/fixture.h"
#include "support/files.h"
#include "whimbrel/flight/log.h"
#include "whimbrel/flight/log_entries.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

TEST_F(Flight, ArrivesStopsAndLands) {
  int decisions = 0;
  options.on_decision = [&](const Observation&, const Decision&) { ++decisions; };
  const FlightResult result = go();
  EXPECT_EQ(result.ending, Ending::kArrived);
  EXPECT_EQ(result.held_s, 0);
  EXPECT_NEAR(result.duration_s, 20.3, 0.15);
  EXPECT_NEAR(decisions, 10 * result.duration_s, 1.5);
  EXPECT_LT(vehicle.state.X_WB.position.z(), 0.06);
  EXPECT_THAT(vehicle.announced, testing::IsSupersetOf({"cruising", "stopping: arrived"}));
}

TEST_F(Flight, IsStoppedFromOutsideWithoutLanding) {
  options.land_at_end = false;
  options.should_stop = [&] { return vehicle.time_s > 2; };
  EXPECT_EQ(go().ending, Ending::kStopped);
  EXPECT_LT(vehicle.time_s, 2.05);
  EXPECT_FALSE(vehicle.landing);
}

TEST_F(Flight, StillPictureAtHoverAndPlainWallAreNotFrozen) {
  const cv::Mat still = vehicle.observe().frame->rgb;
  const cv::Mat wall(8, 8, CV_8UC3, cv::Scalar(90, 80, 70));
  vehicle.tamper = [&](Observation& seen) { seen.frame->rgb = seen.time_s < 10 ? still : wall; };
  skill->tamper = [](const Observation& seen, Decision& decision) {
    if (seen.time_s < 10) decision.command = VelocityCommand();
  };
  const FlightResult result = go();
  EXPECT_EQ(result.ending, Ending::kArrived);
  EXPECT_EQ(result.held_s, 0);
}

TEST_F(Flight, BriefBatterySagIsIgnored) {
  from_fault_on([](Observation& seen) { seen.battery_fraction = 0.1; }, kFault_s + 0.5);
  EXPECT_EQ(go().ending, Ending::kArrived);
}

TEST_F(Flight, SkillNeverSeesAStaleRange) {
  vehicle.tamper = [](Observation& seen) { seen.range_down = Range{.time_s = 0, .distance_m = 2}; };
  skill->tamper = [](const Observation& seen, Decision&) {
    if (std::abs(seen.time_s - 0.4) > 0.05) {
      EXPECT_EQ(seen.range_down.has_value(), seen.time_s < 0.4);
    }
  };
  go();
}

TEST_F(Flight, IsRefusedBeforeArming) {
  vehicle.is_lockstep = false;
  const std::pair<std::function<void(Observation&)>, std::string> cases[] = {
      {[](Observation& seen) { seen.battery_fraction = 0.25; }, "battery is at 25%"},
      {[](Observation& seen) { seen.estimate.reset(); }, "position fix"},
      {[](Observation& seen) { seen.frame.reset(); }, "check the camera"},
      {[](Observation& seen) { seen.frame->rgb = cv::Scalar::all(3); }, "all black"},
      {[](Observation& seen) { seen.control = Control::kPilot; }, "pilot"}};
  for (const auto& [tamper, message] : cases) {
    vehicle.tamper = tamper;
    EXPECT_THAT([&] { go(); }, testing::ThrowsMessage<JobError>(HasSubstr(message)));
  }
  EXPECT_FALSE(vehicle.launched);
}

TEST_F(Flight, VehicleThatRefusesInTheAirIsLeftToItsPilot) {
  vehicle.state.X_WB.position.z() = 20;
  vehicle.on_launch = [] { throw JobError("mode change denied"); };
  EXPECT_THROW(go(), JobError);
  EXPECT_FALSE(vehicle.landing);
  EXPECT_TRUE(vehicle.sent.empty());
}

TEST_F(Flight, ShadowDecidesButSendsNothing) {
  int decisions = 0;
  options.limits.duration_s = 2;
  options.on_decision = [&](const Observation&, const Decision&) { ++decisions; };
  vehicle.tamper = [](Observation& seen) { seen.control = Control::kPilot; };
  EXPECT_EQ(shadow(vehicle, skill, options).ending, Ending::kStopped);
  EXPECT_NEAR(decisions, 20, 1);
  EXPECT_FALSE(vehicle.launched || vehicle.landing);
  EXPECT_TRUE(vehicle.sent.empty() && vehicle.announced.empty());
}

TEST_F(Flight, LogIsReadableWhereverItIsCutOff) {
  const TemporaryFolder folder;
  {
    FlightLog log({.folder = folder.path(), .header = {{"skill", "east\n\"ward\xff"}}, .lockstep = true});
    options.limits.duration_s = 1;
    options.on_tick = [&](const Tick& tick) { log.add(tick); };
    options.on_decision = [&](const Observation& seen, const Decision& decision) { log.add(seen, decision); };
    go();
  }
  const LoggedFlight whole = LoggedFlight::read(folder.path());
  EXPECT_NEAR(whole.choices.size(), 10, 1);
  EXPECT_EQ(whole.choices.back().frame_offset + whole.choices.back().frame_bytes,
            fs::file_size(folder.path() / kFramesFile));
  EXPECT_EQ(whole.moments.back().state, "landing: out of time");

  const std::string text = read_file(folder.path() / kLogFile);
  for (size_t end = text.find('\n'); end < 3000; end += 97) {
    folder.write(kLogFile, text.substr(0, end) + std::string(50, '\0'));  // As a file system leaves it.
    const LoggedFlight part = LoggedFlight::read(folder.path());
    EXPECT_GE(1 + part.moments.size() + part.choices.size(),
              std::count(text.begin(), text.begin() + end, '\n'));
  }
  folder.write(kLogFile, R"({"kind":"flight","format":2})");
  EXPECT_THAT(input_error_of([&] { LoggedFlight::read(folder.path()); }), HasSubstr("upgrade"));
}

TEST_F(Flight, LogKeepsBoxesScansAndForwardRanges) {
  const TemporaryFolder folder;
  {
    FlightLog log({.folder = folder.path(), .lockstep = true});
    const Observation seen{
        .range_forward = Range{.distance_m = 2.5},
        .scan = Scan{.beams = {{kPi / 2, 1.234F, 0.05F}, {kPi, std::numeric_limits<float>::infinity()}}}};
    log.add({seen, std::nullopt, "flying"});
    log.add(seen, {.boxes = {{"stairs", 0.75F, {0.125F, 0.25F, 0.5F, 1}}}});
    log.add(seen, {});
  }
  const LoggedFlight flight = LoggedFlight::read(folder.path());
  EXPECT_EQ(flight.choices.at(0).boxes.at(0).name, "stairs");
  EXPECT_EQ(flight.choices.at(0).boxes.at(0).box.right, 0.5F);
  EXPECT_TRUE(flight.choices.at(1).boxes.empty());
  const std::string text = read_file(folder.path() / kLogFile);
  EXPECT_THAT(text, HasSubstr(R"("range_forward":2.5)"));
  EXPECT_THAT(text, HasSubstr(R"("angles_cdeg":[9000,18000],"distances_mm":[1234,0],"ages_ms":[50,0])"));
}

TEST_F(Flight, GoesOnWhenTheDiskIsFull) {
  const TemporaryFolder folder;
  fs::create_symlink("/dev/full", folder.path() / kLogFile);
  FlightLog log({.folder = folder.path(), .lockstep = true});
  options.on_tick = [&](const Tick& tick) { log.add(tick); };
  EXPECT_EQ(go().ending, Ending::kArrived);
}

Envelope plan(const Vec3& start_W, const Goal& goal, bool simulated, const Limits& limits = {},
              const Needs& needs = {}) {
  const Observation start{.estimate = Estimate{.X_WB = {start_W}}, .airborne = start_W.z() > 0};
  Envelope envelope = Envelope::plan(limits, Departure::of(start, needs), goal, needs, simulated);
  envelope.require_room_for(goal, needs);
  return envelope;
}

TEST(Limits, AllowWhatWasAskedFor) {
  for (const bool simulated : {false, true}) {
    const Envelope envelope = plan({0, 0, 150}, {.target_W = {300, 400}, .speed_m_s = 8}, simulated);
    const Estimate near_target{.X_WB = {{299, 399, 150}}};
    const Command restrained = envelope.restrain(VelocityCommand{{4.8, 6.4, 0}}, near_target);
    EXPECT_EQ(std::get<VelocityCommand>(restrained).velocity_W, Vec3(4.8, 6.4, 0));
    EXPECT_EQ(envelope.distance_m, 550);
  }
}

TEST(Limits, IndoorsAreTighterAndLetOnlyALidarGoBelowTheStart) {
  const Goal below{.target_W = {5, 0}, .target_height_m = -3, .speed_m_s = 1};
  const Needs needs{.lidar = true, .indoors = true};
  const Envelope envelope = plan(Vec3::Zero(), below, false, {}, needs);
  EXPECT_EQ(envelope.floor_z_m, -7);
  EXPECT_EQ(envelope.ceiling_z_m, 5);
  EXPECT_EQ(envelope.descent_m_s, 1);
  EXPECT_THROW(plan(Vec3::Zero(), below, false, {}, {.indoors = true}), InputError);
  EXPECT_THAT(input_error_of([&] { plan(Vec3::Zero(), below, false, {.floor_m = 2}, needs); }),
              HasSubstr("--floor"));
}

TEST(Limits, RefuseARashRealFlightUnlessTheLimitIsNamed) {
  const std::pair<Goal, std::string> cases[] = {{{.target_W = {5000, 0}}, "--max-distance"},
                                                {{.target_height_m = 200}, "--ceiling"},
                                                {{.speed_m_s = 15}, "--max-speed"}};
  for (const auto& [goal, option] : cases) {
    EXPECT_THAT(input_error_of([&] { plan(Vec3::Zero(), goal, false); }), HasSubstr(option));
    EXPECT_NO_THROW(plan(Vec3::Zero(), goal, true));
    EXPECT_NO_THROW(plan(Vec3::Zero(), goal, false, {.speed_m_s = 15, .ceiling_m = 210, .distance_m = 5100}));
  }
  EXPECT_THROW(plan(Vec3::Zero(), {.target_height_m = -10}, false), InputError);
  EXPECT_THROW(plan(Vec3::Zero(), {.target_W = {30, 0}}, true, {.distance_m = 20}), InputError);
}

TEST(Limits, SlowACommandAlongItsOwnDirection) {
  const Envelope envelope = plan(Vec3::Zero(), {.speed_m_s = 4}, false);
  const auto restrained = [&](const Vec3& v_W) {
    return std::get<VelocityCommand>(envelope.restrain(VelocityCommand{v_W}, {})).velocity_W;
  };
  EXPECT_TRUE(restrained({30, 40, 1}).isApprox(Vec3(3, 4, 0.1)));
  EXPECT_TRUE(restrained({2, 0, 8}).isApprox(Vec3(1, 0, 4)));
  EXPECT_TRUE(restrained({0, 0, -9}).isApprox(Vec3(0, 0, -2.5)));
  EXPECT_TRUE(restrained(Vec3::Zero()).isZero());
}

TEST(Limits, LetAVehicleOutsideTheFenceComeBack) {
  const Envelope envelope = plan(Vec3::Zero(), {}, false);
  const Estimate outside{.X_WB = {{52, 0, 5}}};
  EXPECT_TRUE(envelope.blocks(VelocityCommand{{1, 0, 0}}, outside));
  EXPECT_FALSE(envelope.blocks(VelocityCommand{{-1, 0, 0}}, outside));
  EXPECT_TRUE(envelope.blocks(AttitudeCommand(), {.X_WB = {{48, 0, 5}}, .velocity_W = {3, 0, 0}}));
  EXPECT_FALSE(envelope.blocks(AttitudeCommand(), {.X_WB = {{48, 0, 5}}, .velocity_W = {-3, 0, 0}}));
}

TEST(Limits, CutTiltAndKeepItsDirection) {
  const Envelope envelope = plan(Vec3::Zero(), {}, false);
  for (const double pitch_rad : {0.0, 1e-9, 0.5, 1.2, kPi}) {
    const auto cut = std::get<AttitudeCommand>(
        envelope.restrain(AttitudeCommand{from_roll_pitch_yaw(0, pitch_rad, 1), 0}, {}));
    EXPECT_GT(cut.thrust_over_weight, 0);
    EXPECT_NEAR(tilt_of(cut.q_WB), std::min(pitch_rad, radians(45)), 1e-6);
    if (pitch_rad < kPi) {
      EXPECT_NEAR(yaw_of(cut.q_WB), 1, 1e-6);
    }
  }
}

}  // namespace
}  // namespace whimbrel
