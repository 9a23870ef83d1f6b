cmake_minimum_required(VERSION 3.24)

# Gives ur-rtde the pybind11 that pip installed for its build.
execute_process(
  COMMAND "${PYTHON_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 CONFIG REQUIRED GLOBAL)

# ur-rtde's six targets all have the same sources, and each source includes Boost. Compiling them
# once, in two lumps, saves minutes.
function(compile_once)
  set_target_properties(rtde_control PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
  set_target_properties(rtde_receive rtde_io script_client dashboard_client
    PROPERTIES SOURCES $<TARGET_OBJECTS:rtde_control> LINKER_LANGUAGE CXX)
  set_target_properties(rtde PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL compile_once)
