#pragma once

// A simulation in another process. The client asks in lines of JSON and the server answers each with one,
// followed by the RGB bytes of a picture if there is one. See docs/software-in-the-loop.md.

#include <memory>

#include "whimbrel/link/mavlink/simulation.h"

namespace whimbrel::mavlink {

// Throws JobError if nothing is served there.
std::shared_ptr<Simulation> connect_simulation(const std::string& host, int port);

class SimulationServer {
 public:
  SimulationServer(const std::string& host, int port);  // Throws JobError if it cannot listen there.
  SimulationServer(const SimulationServer&) = delete;
  SimulationServer& operator=(const SimulationServer&) = delete;
  ~SimulationServer();

  // Answers one request, or waits briefly for one. False if there is no client, and so no one to set the
  // pace.
  bool answer(Simulation& simulation);

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace whimbrel::mavlink
