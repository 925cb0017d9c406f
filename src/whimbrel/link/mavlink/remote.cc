#include "whimbrel/link/mavlink/remote.h"

#include <poll.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel::mavlink {
namespace {

using asio::ip::tcp;
using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr int kLargestSide = 4096;
constexpr std::chrono::seconds kPatience(12);

Json to_json(const Vec3& v) { return {v.x(), v.y(), v.z()}; }
Vec3 read_vector(const Json& v) {
  return {v.at(0).get<double>(), v.at(1).get<double>(), v.at(2).get<double>()};
}

Json to_json(const Pose& pose) {
  const Quat& q = pose.rotation;
  return {pose.position.x(), pose.position.y(), pose.position.z(), q.w(), q.x(), q.y(), q.z()};
}
Pose read_pose(const Json& v) { return {read_vector(v), Quat(v.at(3), v.at(4), v.at(5), v.at(6))}; }

Json to_json(const Pinhole& lens) { return {lens.width, lens.height, lens.horizontal_fov_rad}; }
Pinhole read_lens(const Json& v) {
  const Pinhole lens{v.at(0), v.at(1), v.at(2)};
  if (std::min(lens.width, lens.height) < 1 || std::max(lens.width, lens.height) > kLargestSide ||
      lens.horizontal_fov_rad <= 0 || lens.horizontal_fov_rad >= kPi) {
    throw std::invalid_argument("there is no such lens");
  }
  return lens;
}

void write_line(tcp::iostream& stream, Json line) {
  line["format"] = kFormat;
  stream.expires_after(kPatience);
  stream << line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Empty if the other end has gone.
std::optional<Json> read_line(tcp::iostream& stream) {
  std::array<char, 4096> text{};
  stream.expires_after(kPatience);
  if (!stream.getline(text.data(), text.size())) return {};
  Json line = Json::parse(text.data());
  if (line.at("format") != kFormat) throw std::invalid_argument("it is another version of Whimbrel");
  return line;
}

class RemoteSimulation : public Simulation {
 public:
  RemoteSimulation(const std::string& host, int port) : name_(fmt::format("{}:{}", host, port)) {
    stream_.expires_after(kPatience);
    stream_.connect(tcp::v4(), host, std::to_string(port));
    if (!stream_) {
      throw JobError("nothing is served on {} ({}); start `whimbrel serve` first", name_,
                     stream_.error().message());
    }
    stream_.socket().set_option(tcp::no_delay(true));
    ask({{"until_s", 0}});
  }

  void advance_to(double time_s) override { ask({{"until_s", time_s}}); }
  Truth truth() const override { return truth_; }
  void start_camera(const Pinhole& lens, double frames_per_s) override {
    ask({{"lens", to_json(lens)}, {"frames_per_s", frames_per_s}});
  }
  std::optional<Picture> take() override { return ask({{"picture", true}}); }

 private:
  std::optional<Picture> ask(const Json& request) try {
    write_line(stream_, request);
    stream_.flush();
    const auto reply = read_line(stream_);
    if (!reply) throw std::runtime_error("it has stopped, has no autopilot or is busy with another flight");
    truth_ = {reply->at("time_s"), read_pose(reply->at("pose")), read_vector(reply->at("velocity"))};
    if (reply->contains("collided_with"))
      truth_.collided_with = reply->at("collided_with").get<std::string>();
    if (!reply->contains("picture")) return {};
    const Json& header = reply->at("picture");
    const Pinhole lens = read_lens(header.at("lens"));
    const cv::Mat rgb(lens.height, lens.width, CV_8UC3);
    if (!stream_.read(reinterpret_cast<char*>(rgb.data), 3 * rgb.total()))
      throw std::runtime_error("it has stopped");
    return Picture{rgb, std::chrono::steady_clock::now(), header.at("time_s").get<double>(), lens,
                   read_pose(header.at("mount"))};
  } catch (const std::exception& error) {
    throw JobError("no answer from `whimbrel serve` on {}: {}", name_, error.what());
  }

  std::string name_;
  tcp::iostream stream_;
  Truth truth_;
};

void obey(const Json& request, Simulation& simulation, tcp::iostream& client) {
  if (request.contains("lens")) {
    simulation.start_camera(read_lens(request.at("lens")),
                            std::clamp<double>(request.at("frames_per_s"), 1, 250));
  }
  simulation.advance_to(std::min(request.value("until_s", 0.0), simulation.truth().time_s + 1));
  const Truth truth = simulation.truth();
  Json reply = {
      {"time_s", truth.time_s}, {"pose", to_json(truth.X_WB)}, {"velocity", to_json(truth.velocity_W)}};
  if (truth.collided_with) reply["collided_with"] = *truth.collided_with;
  const auto picture = request.contains("picture") ? simulation.take() : std::nullopt;
  if (picture) {
    reply["picture"] = {
        {"time_s", *picture->time_s}, {"lens", to_json(*picture->lens)}, {"mount", to_json(*picture->X_BC)}};
  }
  write_line(client, reply);
  if (picture) client.write(reinterpret_cast<const char*>(picture->rgb.data), 3 * picture->rgb.total());
  client.flush();
}

}  // namespace

std::shared_ptr<Simulation> connect_simulation(const std::string& host, int port) {
  return std::make_shared<RemoteSimulation>(host, port);
}

struct SimulationServer::Sockets {
  asio::io_context context;
  tcp::acceptor acceptor{context};
  std::optional<tcp::iostream> client;
};

SimulationServer::SimulationServer(const std::string& host, int port) try
    : sockets_(std::make_unique<Sockets>()) {
  const auto addresses = tcp::resolver(sockets_->context).resolve(tcp::v4(), host, std::to_string(port));
  sockets_->acceptor = tcp::acceptor(sockets_->context, *addresses.begin());
  sockets_->acceptor.non_blocking(true);
} catch (const std::system_error& error) {
  throw JobError("cannot listen on TCP {}:{}: {}", host, port, error.code().message());
}

SimulationServer::~SimulationServer() = default;

bool SimulationServer::answer(Simulation& simulation) {
  auto& client = sockets_->client;
  if (!client) {
    asio::error_code nobody;
    tcp::socket socket = sockets_->acceptor.accept(nobody);
    if (nobody) return false;
    socket.set_option(tcp::no_delay(true));
    client.emplace(std::move(socket));
  }
  pollfd readable{client->socket().native_handle(), POLLIN, 0};
  if (client->rdbuf()->in_avail() == 0 && ::poll(&readable, 1, 100) <= 0) return true;
  try {
    const auto request = read_line(*client);
    request ? obey(*request, simulation, *client) : client.reset();
  } catch (const JobError&) {
    throw;
  } catch (const std::exception& error) {
    log_warning(fmt::format("dropped a client: {}", error.what()));
    client.reset();
  }
  return true;
}

}  // namespace whimbrel::mavlink
