import java.util.List;
import java.util.Random;

/** Virtual and interface calls: vehicles of several classes on a ring road, watched by several kinds of sensor. */
public class Traffic {
    static final int ROAD = 1 << 16;

    abstract static class Vehicle {
        private int position;
        private int speed;

        abstract int desiredSpeed(int gap, int time);

        int length() { return 4; }
        int position() { return position; }
        int speed() { return speed; }

        void follow(Vehicle ahead, int time) {
            int gap = Math.max((ahead.position() - position & ROAD - 1) - ahead.length(), 0);
            speed = Math.max(Math.min(desiredSpeed(gap, time), gap), 0);
            position = position + speed & ROAD - 1;
        }
    }

    static class Car extends Vehicle {
        @Override int desiredSpeed(int gap, int time) { return Math.min(speed() + 2, 30); }
    }

    static class Taxi extends Car {
        @Override int desiredSpeed(int gap, int time) { return super.desiredSpeed(gap, time) + (gap > 50 ? 5 : 0); }
    }

    static class Bus extends Vehicle {
        @Override int desiredSpeed(int gap, int time) { return (time & 63) < 6 ? 0 : Math.min(speed() + 1, 20); }
        @Override int length() { return 12; }
    }

    static class Lorry extends Vehicle {
        @Override int desiredSpeed(int gap, int time) { return gap < 2 * speed() ? speed() - 1 : speed() + 1; }
        @Override int length() { return 16; }
    }

    interface Sensor {
        int read(Vehicle vehicle);
    }

    record Camera(int limit) implements Sensor {
        @Override public int read(Vehicle vehicle) { return vehicle.speed() > limit ? 1 : 0; }
    }

    record Toll(int from, int to) implements Sensor {
        @Override
        public int read(Vehicle vehicle) {
            return vehicle.position() >= from && vehicle.position() < to ? vehicle.length() : 0;
        }
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        Vehicle[] vehicles = new Vehicle[1000];
        for (int i = 0; i < vehicles.length; i++) {
            vehicles[i] = switch (random.nextInt(8)) {
                case 0 -> new Bus();
                case 1 -> new Lorry();
                case 2, 3 -> new Taxi();
                default -> new Car();
            };
            vehicles[i].position = i * 60;
        }
        List<Sensor> sensors = List.<Sensor>of(new Camera(18), new Toll(1000, 30_000), Vehicle::speed);
        long readings = 0;
        for (int time = 0; time < 40_000; time++) {
            for (int i = 0; i < vehicles.length; i++) {
                vehicles[i].follow(vehicles[i + 1 == vehicles.length ? 0 : i + 1], time);
                for (Sensor sensor : sensors) {
                    readings += sensor.read(vehicles[i]);
                }
            }
        }
        System.out.println(readings);
    }
}
