#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>
#include <thread>
#include <utility>

#include "support/fake_vehicle.h"
#include "support/files.h"
#include "whimbrel/link/camera/camera_vehicle.h"
#include "whimbrel/link/camera/video_source.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

const Pinhole kView{96, 96, radians(70)};
const Pinhole kWide{640, 480, radians(120)};

cv::Mat spot_at(cv::Size size, const Vec2& pixel) {
  cv::Mat rgb(size, CV_8UC3, cv::Scalar::all(0));
  cv::circle(rgb, cv::Point(16 * pixel.x(), 16 * pixel.y()), 16 * 6, cv::Scalar::all(255), cv::FILLED,
             cv::LINE_AA, 4);
  return rgb;
}

Vec2 centre_of_spot(const cv::Mat& rgb) {
  cv::Mat grey;
  cv::extractChannel(rgb, grey, 0);
  const cv::Moments moments = cv::moments(grey);
  return {moments.m10 / moments.m00 + 0.5, moments.m01 / moments.m00 + 0.5};
}

TEST(ViewMap, PutsAPointWhereAForwardCameraWouldSeeItHoweverMounted) {
  const Vec3 p_B(5, 1.5, -2);
  for (const Vec3& mount_deg : {Vec3(0, 0, 0), Vec3(180, 0, 0), Vec3(90, 0, 0), Vec3(0, 10, -8)}) {
    const Quat q_BC =
        from_roll_pitch_yaw(radians(mount_deg.x()), radians(mount_deg.y()), radians(mount_deg.z()));
    const ViewMap map(Calibration::ideal(kWide), q_BC, kView);
    const cv::Mat seen = spot_at({640, 480}, kWide.project(q_BC.inverse() * p_B) - Vec2(0.5, 0.5));
    EXPECT_LT((centre_of_spot(map.apply(seen)) - kView.project(p_B)).norm(), 0.2) << mount_deg.transpose();
  }
}

TEST(ViewMap, CropsDepthWithThePictureAndInventsNoDepths) {
  cv::Mat1f depth_m(120, 160, 9.F);
  depth_m.colRange(0, 64) = 2;  // Its edge is 19.1 degrees to the left.
  const cv::Mat1f view_m =
      ViewMap(Calibration::ideal(kWide), Quat::Identity(), kView).apply_to_depth(depth_m);
  const double edge_px = kView.project(kWide.unproject(256, 0)).x();
  EXPECT_NEAR(cv::mean(view_m == 2)[0] / 255, edge_px / kView.width, 0.01);
  EXPECT_EQ(cv::countNonZero((view_m != 2) & (view_m != 9)), 0);
}

TEST(ViewMap, UndoesDistortion) {
  const Vec3 p_B(5, 2.5, -2);
  const Vec2 ideal(-p_B.y() / p_B.x(), -p_B.z() / p_B.x());
  for (const bool fisheye : {false, true}) {
    const Calibration lens{{640, 480}, {250, 0, 330, 0, 260, 235, 0, 0, 1}, {-0.1, 0, 0, 0}, fisheye};
    const double radius = fisheye ? std::atan(ideal.norm()) : ideal.norm();
    const Vec2 bent = ideal.normalized() * radius * (1 - 0.1 * radius * radius);
    const cv::Mat seen = spot_at(lens.size, {330 + 250 * bent.x(), 235 + 260 * bent.y()});
    const cv::Mat view = ViewMap(lens, Quat::Identity(), kView).apply(seen);
    EXPECT_LT((centre_of_spot(view) - kView.project(p_B)).norm(), 0.2) << fisheye;
  }
}

TEST(ViewMap, FollowsATiltedCameraThatCannotCoverTheLevelView) {
  const Quat q_BC = from_roll_pitch_yaw(0, radians(20), 0);
  EXPECT_TRUE(
      ViewMap(Calibration::ideal({480, 480, radians(72)}), q_BC, kView).q_CV().isApprox(Quat::Identity()));
}

TEST(ViewMap, RefusesWhatCannotGiveTheView) {
  const auto refusal = [](const Calibration& lens, double pitch_deg) {
    return input_error_of([&] { ViewMap(lens, from_roll_pitch_yaw(0, radians(pitch_deg), 0), kView); });
  };
  EXPECT_THAT(refusal(Calibration::ideal({1280, 720, radians(90)}), 0),
              HasSubstr("90 by 59 degrees, and the model needs 70 by 70"));
  EXPECT_THAT(refusal(Calibration::ideal(kWide), 90), HasSubstr("90 degrees from the nose"));
  EXPECT_THAT(refusal(Calibration::ideal(kWide), 180), HasSubstr("180 degrees from the nose"));
  const Calibration folding{{640, 480}, {600, 0, 320, 0, 600, 240, 0, 0, 1}, {-1, 0, 0, 0}};
  EXPECT_THAT(refusal(folding, 0), HasSubstr("too narrow"));
  EXPECT_THAT(refusal(Calibration::ideal({640, 640, radians(70)}), 0), HasSubstr("no InputError"));
}

TEST(Calibration, ReadsRosAndOpenCvFiles) {
  const TemporaryFolder folder;
  const Calibration ros = Calibration::load(
      folder.write("ros.yaml",
                   "\xEF\xBB\xBFimage_width: 640\r\nimage_height: 480\r\ncamera_name: "
                   "front\r\ncamera_matrix:\r\n  rows: 3\r\n  cols: 3\r\n"
                   "  data: [250, 0, 319.5, 0, 260, 239.5, 0, 0, 1]\r\ndistortion_model: plumb_bob\r\n"
                   "distortion_coefficients:\r\n  data: [-0.1, 0.02, 0, 0, 0]\r\n"));
  const Calibration opencv = Calibration::load(
      folder.write("opencv.yml",
                   "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\ncamera_matrix: !!opencv-matrix\n   "
                   "rows: 3\n   cols: 3\n   dt: d\n"
                   "   data: [ 250., 0., 3.195e+02, 0., 260.,\n       239.5, 0., 0., 1. ]\n"
                   "distortion_coefficients: !!opencv-matrix\n   data: [ -1.0e-01, 0.02, 0., 0., 0. ]\n"));
  EXPECT_EQ(ros.matrix, opencv.matrix);
  EXPECT_EQ(ros.distortion, opencv.distortion);
  EXPECT_EQ(ros.scaled_to({320, 240}).matrix, cv::Matx33d(125, 0, 159.5, 0, 130, 119.5, 0, 0, 1));
  EXPECT_THAT(input_error_of([&] { ros.scaled_to({1280, 720}); }), HasSubstr("calibrated at 640x480"));
  EXPECT_THAT(input_error_of([&] { Calibration::load(folder.write("bad.yaml", "image_width: 640\n")); }),
              HasSubstr("bad.yaml:1: image_height: missing"));
}

class Slot : public FrameSource {
 public:
  explicit Slot(std::optional<Picture>& picture) : picture_(picture) {}
  std::optional<Picture> take() override { return std::exchange(picture_, std::nullopt); }

 private:
  std::optional<Picture>& picture_;
};

class Wrapped : public testing::Test {
 protected:
  void offer(cv::Size size, double time_s) { picture = {.rgb = spot_at(size, {9, 9}), .time_s = time_s}; }

  FakeVehicle bare;
  std::optional<Picture> picture;
  CameraVehicle vehicle{bare,
                        std::make_unique<Slot>(picture),
                        {.horizontal_fov_rad = radians(100), .X_BC = {{0.1, 0, 0}}},
                        kView};
};

TEST_F(Wrapped, PairsAFrameWithThePoseAtItsTime) {
  bare.tamper = [](Observation& seen) {
    const Pose X_WB{{0, 0, 5 * seen.time_s}, from_roll_pitch_yaw(0, 0, seen.time_s)};
    seen.estimate = {seen.time_s, X_WB, {0, 0, 5}, {0, 0, 1}};
  };
  for (int i = 0; i <= 10; ++i) {
    vehicle.wait_until(0.1 * i);
    EXPECT_FALSE(vehicle.observe().frame);
  }
  for (const double time_s : {0.73, 1.05}) {
    offer({640, 480}, time_s);
    const Frame frame = *vehicle.observe().frame;
    EXPECT_EQ(frame.rgb.size(), cv::Size(96, 96));
    EXPECT_NEAR(yaw_of(frame.X_WC.rotation), time_s, 1e-6);
    EXPECT_TRUE(
        frame.X_WC.position.isApprox(Vec3(0.1 * std::cos(time_s), 0.1 * std::sin(time_s), 5 * time_s), 1e-6));
  }
}

TEST_F(Wrapped, ChangesItsViewAndNeverShowsTheOldOne) {
  offer({640, 480}, 0);
  EXPECT_EQ(vehicle.observe().frame->rgb.cols, 96);
  vehicle.look(Pinhole{40, 20, radians(60)}, radians(10));
  EXPECT_FALSE(vehicle.observe().frame);
  offer({640, 480}, 0);
  const Frame frame = *vehicle.observe().frame;
  EXPECT_EQ(frame.rgb.size(), cv::Size(40, 20));
  EXPECT_NEAR(roll_pitch_yaw(frame.X_WC.rotation).y(), radians(10), 1e-6);
  vehicle.look(std::nullopt, 0);
  offer({640, 480}, 0);
  EXPECT_FALSE(vehicle.observe().frame);
  vehicle.look(kView, 0);
  EXPECT_EQ(vehicle.observe().frame->rgb.cols, 96);
}

TEST_F(Wrapped, RefusesANarrowCameraBeforeLaunchAndDropsItsFramesAfter) {
  offer({640, 200}, 0);
  EXPECT_THROW(vehicle.observe(), InputError);
  vehicle.launch(1);
  offer({640, 200}, 0);
  EXPECT_FALSE(vehicle.observe().frame);
}

TEST(VideoSource, GivesOnlyTheNewestFrameOfAFileInRgb) {
  const TemporaryFolder folder;
  std::string video = "YUV4MPEG2 W16 H16 F50:1 C444\n";
  for (int i = 0; i < 5; ++i) {
    video += "FRAME\n" + std::string(256, i < 4 ? '\x10' : '\x51') +
             std::string(256, i < 4 ? '\x80' : '\x5a') +
             std::string(256, i < 4 ? '\x80' : '\xf0');  // Four black frames, then a red one.
  }
  const auto opened = std::chrono::steady_clock::now();
  const auto source = open_video(folder.write("a b.y4m", video).string());
  std::optional<Picture> picture;
  while (!picture || cv::mean(picture->rgb)[0] < 200) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    picture = source->take();
    ASSERT_LT(std::chrono::steady_clock::now() - opened, std::chrono::seconds(30));
  }
  EXPECT_LT(cv::mean(picture->rgb)[2], 20);
  EXPECT_GE(picture->received - opened, std::chrono::milliseconds(80));
  EXPECT_FALSE(source->take());
}

TEST(VideoSource, NamesWhatItCannotOpenButNoPassword) {
  const TemporaryFolder folder;
  EXPECT_THAT(input_error_of([&] { open_video((folder.path() / "none.mp4").string()); }),
              HasSubstr("none.mp4"));
  EXPECT_THAT(input_error_of([&] { open_video(folder.write("x.mp4", "text").string()); }),
              HasSubstr("cannot open"));
  EXPECT_EQ(without_credentials("rtsp://me:p@ss@camera/live"), "rtsp://camera/live");
}

}  // namespace
}  // namespace whimbrel
