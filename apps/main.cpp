#include "sheaf/main.hpp"

int main(int argc, char** argv) { return sheaf::main(argc, argv, sheaf::standard_jobs()); }
