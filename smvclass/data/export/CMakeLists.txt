# add_subdirectory(<this folder>), then target_link_libraries(<yours> PRIVATE smvclass).
# Link smvclass_selftest too if your program calls smv_selftest().
cmake_minimum_required(VERSION 3.13...3.31)
project(smvclass LANGUAGES C)

add_library(smvclass STATIC
@SOURCES@
)
target_include_directories(smvclass PUBLIC include)
target_compile_features(smvclass PRIVATE c_std_99)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(smvclass PRIVATE -ffunction-sections -fdata-sections)
endif()

add_library(smvclass_selftest STATIC EXCLUDE_FROM_ALL
    test/selftest.c test/checksums.c test/player.c test/values.c
)
target_include_directories(smvclass_selftest INTERFACE test)
target_link_libraries(smvclass_selftest PUBLIC smvclass)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_executable(example example.c)
    add_executable(selftest test/selftest_main.c)
    add_executable(replay test/replay_main.c test/replay.c)
    target_link_libraries(example PRIVATE smvclass)
    target_link_libraries(selftest PRIVATE smvclass_selftest)
    target_link_libraries(replay PRIVATE smvclass_selftest)

    enable_testing()
    add_test(NAME selftest COMMAND selftest)
    add_test(NAME replay COMMAND replay ${PROJECT_SOURCE_DIR}/test/vectors)
endif()
